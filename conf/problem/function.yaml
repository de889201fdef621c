_target_: lowbudget.problems.function.Function
about:
  summary: "Your Python function: problem.target=model.py:gain"
target: ??? # file.py:name or package.module:name
bounds: null # [[lower, upper], ...] or {name: [lower, upper], ...}
dim: null # for an unbounded problem
x0: null # the start, which is evaluated first
maximize: false
watch: [] # more files on which the values depend
