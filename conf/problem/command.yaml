_target_: lowbudget.problems.command.Command
about:
  summary: "Your program: problem.command=./simulate"
command: ???
timeout: null # seconds for one evaluation
bounds: null # [[lower, upper], ...] or {name: [lower, upper], ...}
dim: null # for an unbounded problem
x0: null # the start, which is evaluated first
maximize: false
watch: [] # more files on which the values depend
