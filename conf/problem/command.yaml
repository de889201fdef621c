_target_: lowbudget.problems.command.Command
about:
  summary: "Your program: problem.command=./simulate"
command: ??? # your program and its arguments, with `{name}` where a variable belongs
timeout: null # the time after which an evaluation is ended as failed, as 90, 10m or 2h
template: null # files in which `{name}` is filled in, in a folder for each evaluation
files: [] # the files and folders that the program needs there, as in `[mesh.dat,*.lib]`
variables: null # the variables by name, as in `{rate:log(1e-4,1),depth:int(1,8),loss:choice(a,b)}`
bounds: null # in place of variables, `[[0,1],[10,20]]` or `{angle:[5,85]}`; a function then takes one vector
dim: null # in place of both, the number of unbounded variables; scale them so that 1 is a sensible step
x0: null # the start, as a list or by name, or a list of several starts. They are evaluated first
objective: null # the output to optimize, or several, as in `{gain:max,power:min}`
maximize: false # look for the largest value
constraints: [] # limits on outputs and variables, as in `[power<=5,inner+2<=outer]`
noisy: false # whether a point gives another value each time
residuals: false # whether the objective is a list, whose sum of squares is to be small
steps: null # how often an evaluation reports its progress, so that a bad one can be stopped early
min_steps: null # the first step at which it can be stopped
data: null # a table of evaluations that were made elsewhere
watch: [] # more files on which the values depend
suite: own # the name of a group of your problems, which a report ranks together
optimum: null # the best value that is possible, if you know it; runs then get a regret
