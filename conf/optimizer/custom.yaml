_target_: lowbudget.optimizers.custom.Custom
about:
  summary: "Your own function: optimizer.target=my_method.py:search"
  family: your own
  start: Its own
  paper: null
  reference: null
  seconds: null
target: ??? # file.py:name or package.module:name. Any other key is passed to it as an option.
