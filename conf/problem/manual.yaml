_target_: lowbudget.problems.manual.Manual
about:
  summary: "Experiments that you make yourself, with `lowbudget ask` and `lowbudget tell`"
variables: null # {minutes: [5,60], coats: int(1,4), primer: choice(a,b)}
bounds: null # [[lower, upper], ...] or {name: [lower, upper], ...}
x0: null # the start, which is handed out first
objective: null # the output to optimize, or several, as in `{gain:max,power:min}`
maximize: false
constraints: [] # as in [power<=5, inner+2<=outer]
noisy: false # whether a point gives another value each time
residuals: false # whether the objective is a list, whose sum of squares is to be small
data: null # a table of evaluations that were made earlier
