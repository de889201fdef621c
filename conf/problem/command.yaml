_target_: lowbudget.problems.command.Command
about:
  summary: "Your program: problem.command=./simulate"
command: ???
timeout: null # seconds for one evaluation
template: null # files in which {name} is filled in, in a folder for each evaluation
files: [] # files and folders to copy there
variables: null # {rate: log(1e-4,1), depth: int(1,8), loss: choice(a,b), width: [1,2]}
bounds: null # [[lower, upper], ...] or {name: [lower, upper], ...}
dim: null # for an unbounded problem
x0: null # the start, which is evaluated first
objective: null # the output to optimize, if there are several
maximize: false
constraints: [] # as in [power<=5, inner+2<=outer]
noisy: false # whether a point gives another value each time
data: null # a table of evaluations that were made elsewhere
watch: [] # more files on which the values depend
