# The pieces of the shipped study: each is a sweep, and becomes one file of lowbudget/study/.
# No two pieces share a run. Below seed 1000, an optimizer has all of a suite's problems, so that it is balanced.
# `$held_out_SUITE` stands for the problems that the suite holds out from tuning.

bbob_10d_classical: experiment=paper_bbob_10d optimizer=cmafmin2,cobyla,defaultcma,ngopt16,pso
bbob_10d_challengers: >-
  experiment=frontier_bbob budget=10d
  optimizer=bobyqa,newuoa,cobyqa,slsqp,lqcma,ngopt,random,centre
bbob_10d_turbo: experiment=paper_bbob_10d optimizer=turbo,turbo20 problem.dim=2,3,5,10,20
bbob_10d_turbo_dim40: experiment=paper_bbob_10d optimizer=turbo,turbo20 problem.dim=40
bbob_10d_parzen: experiment=paper_bbob_10d optimizer=hyperopt,optuna problem.dim=2,3,5,10
bbob_10d_parzen_dim20: experiment=paper_bbob_10d optimizer=hyperopt,optuna problem.dim=20 seed=range(3)
bbob_10d_parzen_dim40: experiment=paper_bbob_10d optimizer=hyperopt,optuna problem.dim=40 seed=range(3)
bbob_10d_lamcts: experiment=paper_bbob_10d optimizer=lamcts problem.dim=2,3,5,10
bbob_10d_lamcts_dim20: experiment=paper_bbob_10d optimizer=lamcts problem.dim=20 seed=range(3) exclude=[]
bbob_10d_bads: experiment=frontier_bbob optimizer=bads problem.dim=2,3,5,10 budget=10d seed=range(3)
bbob_10d_optuna_gp: experiment=frontier_bbob optimizer=optuna_gp problem.dim=2,3,5 budget=10d seed=range(3)
bbob_10d_optuna_gp_dim10: experiment=frontier_bbob optimizer=optuna_gp problem.dim=10 budget=10d seed=0
bbob_10d_bo: experiment=paper_bbob_10d optimizer=bo problem.dim=2,3,5 seed=range(3)
bbob_10d_costly: experiment=paper_bbob_10d optimizer=ax,smac problem.dim=2 seed=range(3)
bbob_10d_smac2: experiment=paper_bbob_10d optimizer=smac2 problem.dim=2,3 seed=range(3)
bbob_10d_smac2_dim5: experiment=paper_bbob_10d optimizer=smac2 problem.dim=5 seed=range(2)
bbob_10d_ax_bo_dim10: experiment=paper_bbob_10d optimizer=ax,bo problem.dim=10 seed=0
bbob_10d_smac_dim10: experiment=paper_bbob_10d optimizer=smac problem.dim=10 seed=0

bbob_100d_classical: >-
  experiment=paper_bbob_100d seed=range(5)
  optimizer=cmafmin2,cobyla,defaultcma,ngopt16,pso,turbo,turbo20
bbob_100d_challengers: >-
  experiment=frontier_bbob budget=100d seed=range(5)
  optimizer=bobyqa,newuoa,cobyqa,slsqp,lqcma,random,centre
bbob_100d_ngopt: experiment=frontier_bbob optimizer=ngopt budget=100d seed=range(3)
bbob_100d_hyperopt: experiment=paper_bbob_100d optimizer=hyperopt seed=range(3)

gym_tiny: experiment=paper_gym_tiny exclude=[{optimizer:[ax,bo,hyperopt]}]
gym_tiny_challengers: >-
  experiment=frontier_gym problem.neural_factor=1
  optimizer=bobyqa,newuoa,cobyqa,slsqp,lqcma,ngopt,random,cauchy,centre
gym_tiny_hyperopt: experiment=paper_gym_tiny optimizer=hyperopt seed=range(3)
gym_tiny_costly_25: experiment=paper_gym_tiny optimizer=ax,bo budget=25 seed=range(3)
gym_tiny_costly_50: experiment=paper_gym_tiny optimizer=ax,bo budget=50 seed=range(3)
gym_noisy: experiment=paper_gym_tiny problem.protocol=noisy exclude=[{optimizer:[ax,bo,hyperopt]}]
gym_noisy_challengers: >-
  experiment=frontier_gym problem.neural_factor=1 problem.protocol=noisy
  optimizer=bobyqa,newuoa,cobyqa,slsqp,lqcma,ngopt,random,cauchy,centre
gym_noisy_hyperopt: experiment=paper_gym_tiny problem.protocol=noisy optimizer=hyperopt seed=range(3)
gym_noisy_costly_25: experiment=paper_gym_tiny problem.protocol=noisy optimizer=ax,bo budget=25 seed=range(3)
gym_big: experiment=paper_gym_big seed=range(3) exclude=[{optimizer:[ax,bo,hyperopt]}]
gym_big_challengers: >-
  experiment=frontier_gym problem.neural_factor=3 seed=range(3)
  optimizer=bobyqa,newuoa,cobyqa,slsqp,lqcma,ngopt,random,cauchy,centre
gym_big_hyperopt: experiment=paper_gym_big optimizer=hyperopt budget=25,400 seed=range(3)
gym_big_hyperopt_rest: experiment=paper_gym_big optimizer=hyperopt budget=50,100,200 seed=range(3)
gym_long: >-
  experiment=paper_gym_long problem.neural_factor=1 seed=range(3)
  optimizer=cma,cobyla,de,ngopt16rl,oneplusone,pso,specialrl,random,cauchy
gym_scale: experiment=gym_scale optimizer=random,cauchy,cma,de,oneplusone,pso problem.scale=0.1,10,100

gym_tiny_hyperopt_rest: experiment=paper_gym_tiny optimizer=hyperopt seed=range(3,10)
gym_tiny_costly_25_rest: experiment=paper_gym_tiny optimizer=ax,bo budget=25 seed=range(3,10)
gym_noisy_hyperopt_rest: experiment=paper_gym_tiny problem.protocol=noisy optimizer=hyperopt seed=range(3,10)
gym_noisy_costly_25_rest: >-
  experiment=paper_gym_tiny problem.protocol=noisy optimizer=ax,bo budget=25 seed=range(3,10)

bbob_10d_nlopt_cobyla: experiment=frontier_bbob optimizer=nlopt_cobyla budget=10d
bbob_100d_nlopt_cobyla: experiment=frontier_bbob optimizer=nlopt_cobyla budget=100d seed=range(5)
gym_tiny_nlopt_cobyla: >-
  experiment=frontier_gym optimizer=nlopt_cobyla problem.neural_factor=1 problem.protocol=paired,noisy
gym_big_nlopt_cobyla: experiment=frontier_gym optimizer=nlopt_cobyla problem.neural_factor=3 seed=range(3)

# On the newer suites, the costly optimizers have fewer seeds, and in 10-D only one budget.
mixint: experiment=reference_mixint optimizer=random,centre,optuna,catcma,hyperopt,turbo
mixint_optuna_gp: >-
  experiment=reference_mixint optimizer=optuna_gp budget=40,80 seed=0,1
  exclude=[{dim:10,budget:80},{dim:10,seed:1}]
mixint_smac2: experiment=reference_mixint optimizer=smac2 problem.dim=5 budget=40 seed=0,1
hpo: experiment=reference_hpo optimizer=random,centre,optuna
hpo_others: experiment=reference_hpo optimizer=catcma,hyperopt,turbo seed=range(3)
hpo_optuna_gp: experiment=reference_hpo optimizer=optuna_gp budget=40,80 seed=0,1
hpo_smac2: experiment=reference_hpo optimizer=smac2 budget=40 seed=0,1
curves: >-
  experiment=reference_curves
  optimizer=random,centre,random_halving,optuna,optuna_median,optuna_halving,optuna_hyperband seed=range(3)
curves_smac_hyperband: experiment=reference_curves optimizer=smac_hyperband budget=20 seed=0,1
curves_optuna_gp_median: experiment=reference_curves optimizer=optuna_gp_median budget=10,20 seed=0,1
curves_optuna_gp: experiment=reference_curves optimizer=optuna_gp budget=20,40 seed=0,1
conditional: experiment=reference_conditional optimizer=random,centre,optuna,optuna_grouped,hyperopt
conditional_smac2: experiment=reference_conditional optimizer=smac2 budget=40 seed=range(3)
conditional_optuna_gp: experiment=reference_conditional optimizer=optuna_gp budget=40,80
conditional_optuna_gp_flat: experiment=reference_conditional optimizer=optuna_gp_flat budget=40 seed=0,1
constrained: experiment=reference_constrained optimizer=random,centre,optuna,nlopt_cobyla,cobyqa,slsqp
constrained_nomad: experiment=reference_constrained optimizer=nomad budget=40,80 seed=0,1
constrained_optuna_gp: experiment=reference_constrained optimizer=optuna_gp problem.dim=5 budget=40 seed=0,1
constrained_optuna_gp_dim10: >-
  experiment=reference_constrained optimizer=optuna_gp problem.dim=10 budget=40 seed=0
  problem=constrained/f1,constrained/f2,constrained/f3,constrained/f7,constrained/f8,constrained/f9,constrained/f13,constrained/f14,constrained/f15,constrained/f19,constrained/f20,constrained/f21,constrained/f25,constrained/f26,constrained/f27,constrained/f31,constrained/f32,constrained/f33,constrained/f37,constrained/f38,constrained/f39,constrained/f43,constrained/f44,constrained/f45,constrained/f49,constrained/f50,constrained/f51
constrained_optuna_gp_80: >-
  experiment=reference_constrained optimizer=optuna_gp problem.dim=5 budget=80 seed=0
  problem=constrained/f1,constrained/f2,constrained/f7,constrained/f8,constrained/f13,constrained/f14,constrained/f19,constrained/f20,constrained/f25,constrained/f26,constrained/f31,constrained/f32,constrained/f37,constrained/f38,constrained/f43,constrained/f44,constrained/f49,constrained/f50
cutest: experiment=reference_cutest optimizer=random,centre,optuna,nlopt_cobyla,cobyqa,slsqp
cutest_nomad: experiment=reference_cutest optimizer=nomad budget=40,80 seed=0,1
cutest_optuna_gp: >-
  experiment=reference_cutest optimizer=optuna_gp budget=40,80 seed=0,1 exclude=[{budget:80,seed:1}]
fit: experiment=reference_fit optimizer=random,centre,least_squares,dfols,bobyqa,cobyqa,optuna
fit_optuna_gp: experiment=reference_fit optimizer=optuna_gp budget=3d,6d seed=0,1
mixture: experiment=reference_mixture optimizer=random,centre,bobyqa,cobyqa,slsqp,optuna,optuna_plane
mixture_optuna_gp: experiment=reference_mixture optimizer=optuna_gp,optuna_gp_plane budget=20,40 seed=0,1
noisy: experiment=reference_noisy optimizer=random,centre,optuna,turbo,cmafmin2,nlopt_cobyla,bads
noisy_optuna_gp: >-
  experiment=reference_noisy optimizer=optuna_gp budget=40,80 seed=0,1
  exclude=[{dim:10,budget:80},{dim:10,seed:1}]
pareto: experiment=reference_pareto optimizer=random,nsga2,optuna,optuna_grouped seed=range(3)
pareto_optuna_gp: experiment=reference_pareto optimizer=optuna_gp budget=20,40 seed=0,1
pareto_optuna_gp_80: experiment=reference_pareto optimizer=optuna_gp budget=80 seed=0
pareto_ax: experiment=reference_pareto optimizer=ax budget=20 seed=0,1
yabbob: >-
  experiment=reference_yabbob optimizer=random,centre,optuna,turbo,cmafmin2,nlopt_cobyla,bobyqa,ngopt,bads
yabbob_optuna_gp: >-
  experiment=reference_yabbob optimizer=optuna_gp budget=40,80 seed=0,1
  exclude=[{dim:10,budget:80},{dim:10,seed:1}]
rounds: experiment=reference_rounds optimizer=random,centre,optuna,turbo,catcma,cmafmin2
rounds_optuna_gp: >-
  experiment=reference_rounds optimizer=optuna_gp budget=48,96 seed=0,1
  exclude=[{dim:10,budget:96},{dim:10,seed:1},{budget:96,seed:1}]

# Our own optimizer changes most often, so its runs have files of their own.
scout_bbob_10d: experiment=reference_bbob optimizer=scout budget=10d
scout_bbob_100d: experiment=reference_bbob optimizer=scout budget=100d
scout_gym: experiment=reference_gym optimizer=scout
scout_mixint: experiment=reference_mixint optimizer=scout
scout_hpo: experiment=reference_hpo optimizer=scout
scout_constrained: experiment=reference_constrained optimizer=scout
scout_cutest: experiment=reference_cutest optimizer=scout
scout_noisy: experiment=reference_noisy optimizer=scout
scout_yabbob: experiment=reference_yabbob optimizer=scout
scout_rounds: experiment=reference_rounds optimizer=scout
scout_pareto: experiment=reference_pareto optimizer=scout
scout_curves: experiment=reference_curves optimizer=scout
scout_conditional: experiment=reference_conditional optimizer=scout
scout_fit: experiment=reference_fit optimizer=scout
scout_mixture: experiment=reference_mixture optimizer=scout

# Fresh seeds, which were added to judge the claims. No design was chosen by its results.
fresh_gym_scale: experiment=gym_scale optimizer=cma,de,oneplusone,pso problem.scale=0.1,10,100 seed=range(1000,1016)
fresh_gym_scale_1: experiment=gym_scale optimizer=cma,de,oneplusone,pso problem.scale=1 seed=range(1006,1016)
fresh_gym_tiny: experiment=paper_gym_tiny budget=25,50,100 seed=range(1000,1006) exclude=[{optimizer:[ax,bo]}]
fresh_gym_noisy: >-
  experiment=paper_gym_tiny problem.protocol=noisy budget=25,50,100 seed=range(1000,1008)
  exclude=[{optimizer:[ax,bo]}]
fresh_bbob_10d_cma: experiment=paper_bbob_10d optimizer=cmafmin2,defaultcma seed=range(1000,1015)
fresh_bbob_10d_classical: experiment=paper_bbob_10d optimizer=cobyla,ngopt16,pso seed=range(1000,1003)
fresh_bbob_10d_bayesian: >-
  experiment=paper_bbob_10d optimizer=hyperopt,lamcts,optuna,turbo,turbo20 problem.dim=2,3,5,10
  seed=range(1000,1003)
fresh_bbob_100d_cma: experiment=paper_bbob_100d optimizer=cmafmin2,defaultcma seed=range(1000,1012)
fresh_gym_noisy_400: >-
  experiment=paper_gym_tiny problem.protocol=noisy optimizer=cma,cobyla,de,hyperopt,ngopt16rl,pso,specialrl
  budget=400 seed=range(1000,1008)
fresh_bbob_100d_rivals: experiment=paper_bbob_100d optimizer=cobyla,pso,turbo seed=range(1000,1005)
fresh_gym_long: >-
  experiment=paper_gym_long problem.neural_factor=1 optimizer=cma,de,ngopt16rl,pso,specialrl budget=3200
  seed=range(1000,1008)
fresh_bbob_10d_ax_smac: experiment=paper_bbob_10d optimizer=ax,smac problem.dim=3,5 seed=1000,1001
fresh_bbob_10d_smac2_dim10: experiment=paper_bbob_10d optimizer=smac2 problem.dim=10 seed=1000
fresh_bbob_10d_bo: experiment=paper_bbob_10d optimizer=bo problem.dim=2,3,5,10 seed=1000
fresh_bbob_10d_costly_dim2: experiment=paper_bbob_10d optimizer=ax,smac,smac2 problem.dim=2 seed=1000
fresh_gym_tiny_400: >-
  experiment=paper_gym_tiny optimizer=cma,de,hyperopt,ngopt16rl,specialrl budget=400 seed=range(1000,1006)
fresh_bbob_10d_smac2: experiment=paper_bbob_10d optimizer=smac2 problem.dim=3,5 seed=1000
fresh_bbob_10d_bo_rest: experiment=paper_bbob_10d optimizer=bo problem.dim=2,3,5 seed=1001
fresh_bbob_10d_smac2_rest: experiment=paper_bbob_10d optimizer=smac2 problem.dim=3 seed=1001
fresh_bbob_10d_ax_smac2_dim2: experiment=paper_bbob_10d optimizer=ax,smac2 problem.dim=2 seed=1001
fresh_bbob_10d_ax_dim10: experiment=paper_bbob_10d optimizer=ax problem.dim=10 seed=1000
fresh_bbob_10d_costly_1002: experiment=paper_bbob_10d optimizer=ax,bo,smac,smac2 problem.dim=2,3,5 seed=1002
fresh_gym_long_versions: experiment=paper_gym_long problem.neural_factor=1 optimizer=diagonalcma,geneticde,multicma,multiscalecma,rotatedtwopointsde,sdiagonalcma budget=3200 seed=range(1000,1004)
fresh_bbob_10d_smac_dim10: experiment=paper_bbob_10d optimizer=smac problem.dim=10 seed=1000
fresh_gym_tiny_costly_100: experiment=paper_gym_tiny optimizer=ax,bo budget=100 seed=1000
fresh_gym_noisy_costly_50: experiment=paper_gym_tiny problem.protocol=noisy optimizer=ax,bo budget=50 seed=1000,1001
fresh_gym_noisy_costly_100: experiment=paper_gym_tiny problem.protocol=noisy optimizer=ax,bo budget=100 seed=1000
fresh_bbob_10d_bo_smac2_dim10: experiment=paper_bbob_10d optimizer=bo,smac2 problem.dim=10 seed=1001
fresh_bbob_10d_costly_1003: experiment=paper_bbob_10d optimizer=ax,bo,smac,smac2,cobyla,ngopt16 problem.dim=2,3 seed=1003
fresh_gym_tiny_costly_50: experiment=paper_gym_tiny optimizer=ax,bo budget=50 seed=1000,1001
fresh_bbob_10d_smac2_dim5: experiment=paper_bbob_10d optimizer=smac2 problem.dim=5 seed=1001
fresh_bbob_10d_ax_bo_dim5: experiment=paper_bbob_10d optimizer=ax,bo,cobyla,ngopt16 problem.dim=5 seed=1003
fresh_bbob_10d_smac_dim2: experiment=paper_bbob_10d optimizer=smac problem.dim=2 seed=1001
fresh_bbob_10d_costly_1004: experiment=paper_bbob_10d optimizer=ax,bo,smac,smac2,cobyla,ngopt16 problem.dim=2 seed=1004
fresh_bbob_10d_costly_1005: experiment=paper_bbob_10d optimizer=ax,bo,smac,smac2,cobyla,ngopt16 problem.dim=2 seed=1005

# Fresh seeds on the held-out problems alone, which narrow the errors of scout's winning rates.
scout_held_out_hpo: experiment=reference_hpo optimizer=scout seed=range(1000,1024) problem=$held_out_hpo
held_out_hpo_optuna: experiment=reference_hpo optimizer=optuna seed=range(1000,1024) problem=$held_out_hpo
scout_held_out_pareto: experiment=reference_pareto optimizer=scout seed=range(1000,1040) problem=$held_out_pareto
scout_held_out_conditional: experiment=reference_conditional optimizer=scout seed=range(1000,1036) problem=$held_out_conditional
held_out_conditional_optuna: experiment=reference_conditional optimizer=optuna,optuna_grouped seed=range(1000,1036) problem=$held_out_conditional
scout_held_out_curves: experiment=reference_curves optimizer=scout seed=range(1000,1040) problem=$held_out_curves
held_out_curves_optuna: experiment=reference_curves optimizer=optuna,optuna_median seed=range(1000,1036) problem=$held_out_curves
scout_held_out_mixture: experiment=reference_mixture optimizer=scout seed=range(1000,1020) problem=$held_out_mixture
scout_held_out_mixint: experiment=reference_mixint optimizer=scout seed=range(1000,1024) problem=$held_out_mixint
held_out_mixint_optuna: experiment=reference_mixint optimizer=optuna seed=range(1000,1016) problem=$held_out_mixint
scout_held_out_noisy: experiment=reference_noisy optimizer=scout seed=range(1000,1012) problem=$held_out_noisy
held_out_noisy_optuna: experiment=reference_noisy optimizer=optuna,nlopt_cobyla seed=range(1000,1012) problem=$held_out_noisy
held_out_conditional_smac2: experiment=reference_conditional optimizer=smac2 budget=40 seed=range(1000,1017) problem=$held_out_conditional
held_out_pareto_ax: experiment=reference_pareto optimizer=ax budget=20 seed=range(1000,1004) problem=$held_out_pareto
held_out_curves_optuna_gp: experiment=reference_curves optimizer=optuna_gp budget=20,40 seed=range(1000,1018) problem=$held_out_curves
held_out_mixture_optuna_gp: experiment=reference_mixture optimizer=optuna_gp,optuna_gp_plane budget=20,40 seed=range(1000,1020) problem=$held_out_mixture
held_out_hpo_optuna_gp: experiment=reference_hpo optimizer=optuna_gp budget=40,80 seed=range(1000,1008) problem=$held_out_hpo
held_out_hpo_smac2: experiment=reference_hpo optimizer=smac2 budget=40 seed=range(1000,1012) problem=$held_out_hpo
held_out_pareto_optuna_gp: experiment=reference_pareto optimizer=optuna_gp budget=20,40 seed=range(1000,1010) problem=$held_out_pareto
held_out_pareto_optuna: experiment=reference_pareto optimizer=optuna,optuna_grouped,nsga2 seed=range(1000,1024) problem=$held_out_pareto
held_out_curves_optuna_gp_median: experiment=reference_curves optimizer=optuna_gp_median budget=10,20 seed=range(1000,1038) problem=$held_out_curves
held_out_mixint_optuna_gp: experiment=reference_mixint optimizer=optuna_gp budget=40,80 problem.dim=5 seed=range(1000,1016) problem=$held_out_mixint
held_out_mixint_optuna_gp_dim10: experiment=reference_mixint optimizer=optuna_gp budget=40 problem.dim=10 seed=range(1000,1004) problem=$held_out_mixint
held_out_mixint_smac2: experiment=reference_mixint optimizer=smac2 budget=40 problem.dim=5 seed=range(1000,1024) problem=$held_out_mixint
held_out_noisy_optuna_gp: experiment=reference_noisy optimizer=optuna_gp budget=40,80 exclude=[{dim:10,budget:80}] seed=range(1000,1004) problem=$held_out_noisy
held_out_mixture_others: experiment=reference_mixture optimizer=optuna,cobyqa,slsqp seed=range(1000,1020) problem=$held_out_mixture
held_out_pareto_optuna_gp_80: experiment=reference_pareto optimizer=optuna_gp budget=80 seed=range(1000,1008) problem=$held_out_pareto
held_out_pareto_ax_rest: experiment=reference_pareto optimizer=ax budget=20 seed=range(1004,1016) problem=$held_out_pareto
held_out_curves_smac_hyperband: experiment=reference_curves optimizer=smac_hyperband budget=20 seed=range(1000,1014) problem=$held_out_curves
scout_held_out_rounds: experiment=reference_rounds optimizer=scout seed=range(1000,1012) problem=$held_out_bbob
held_out_rounds_others: experiment=reference_rounds optimizer=optuna,turbo,catcma,cmafmin2 seed=range(1000,1012) problem=$held_out_bbob
held_out_rounds_optuna_gp: experiment=reference_rounds optimizer=optuna_gp budget=48,96 exclude=[{dim:10,budget:96}] seed=range(1000,1003) problem=$held_out_bbob
held_out_mixint_others: experiment=reference_mixint optimizer=catcma,turbo seed=range(1000,1006) problem=$held_out_mixint
held_out_conditional_hyperopt: experiment=reference_conditional optimizer=hyperopt seed=range(1000,1014) problem=$held_out_conditional
held_out_conditional_smac2_rest: experiment=reference_conditional optimizer=smac2 budget=40 seed=range(1017,1025) problem=$held_out_conditional
held_out_yabbob_others: experiment=reference_yabbob optimizer=bobyqa,nlopt_cobyla seed=range(1000,1010) problem=$held_out_yabbob
scout_held_out_yabbob: experiment=reference_yabbob optimizer=scout seed=range(1000,1010) problem=$held_out_yabbob
scout_held_out_cutest: experiment=reference_cutest optimizer=scout seed=range(1000,1006) problem=$held_out_cutest
scout_held_out_constrained: experiment=reference_constrained optimizer=scout budget=20,40 seed=range(1000,1008) problem=$held_out_constrained
scout_held_out_constrained_80: experiment=reference_constrained optimizer=scout problem.dim=5 budget=80 seed=range(1000,1004) problem=constrained/f8,constrained/f13,constrained/f26,constrained/f31,constrained/f44,constrained/f49
scout_held_out_fit: experiment=reference_fit optimizer=scout seed=range(1000,1004) problem=$held_out_fit
held_out_hpo_smac2_rest: experiment=reference_hpo optimizer=smac2 budget=40 seed=range(1012,1016) problem=$held_out_hpo
held_out_yabbob_optuna_gp: experiment=reference_yabbob optimizer=optuna_gp budget=40,80 exclude=[{dim:10,budget:80}] seed=range(1000,1004) problem=$held_out_yabbob
held_out_rounds_optuna_gp_rest: experiment=reference_rounds optimizer=optuna_gp budget=48,96 exclude=[{dim:10,budget:96}] seed=range(1003,1005) problem=$held_out_bbob
held_out_cutest_others: experiment=reference_cutest optimizer=cobyqa,nlopt_cobyla seed=range(1000,1006) problem=$held_out_cutest
held_out_conditional_optuna_gp: experiment=reference_conditional optimizer=optuna_gp budget=40,80 seed=range(1000,1012) problem=$held_out_conditional
held_out_fit_optuna_gp: experiment=reference_fit optimizer=optuna_gp budget=3d,6d seed=range(1000,1004) problem=$held_out_fit
held_out_noisy_others: experiment=reference_noisy optimizer=bads,cmafmin2 seed=range(1000,1004) problem=$held_out_noisy
held_out_hpo_others: experiment=reference_hpo optimizer=catcma,hyperopt seed=range(1000,1012) problem=$held_out_hpo
held_out_cutest_optuna_gp: experiment=reference_cutest optimizer=optuna_gp budget=40,80 seed=range(1000,1005) problem=$held_out_cutest
held_out_constrained_optuna_gp: experiment=reference_constrained optimizer=optuna_gp budget=40 seed=range(1000,1002) problem=$held_out_constrained
held_out_curves_smac_hyperband_rest: experiment=reference_curves optimizer=smac_hyperband budget=20 seed=range(1014,1024) problem=$held_out_curves
held_out_hpo_optuna_gp_rest: experiment=reference_hpo optimizer=optuna_gp budget=40,80 seed=range(1008,1014) problem=$held_out_hpo
held_out_pareto_optuna_gp_rest: experiment=reference_pareto optimizer=optuna_gp budget=20,40 seed=range(1010,1016) problem=$held_out_pareto
held_out_curves_random_halving: experiment=reference_curves optimizer=random_halving seed=range(1000,1016) problem=$held_out_curves
held_out_pareto_ax_more: experiment=reference_pareto optimizer=ax budget=20 seed=range(1016,1033) problem=$held_out_pareto
held_out_cutest_optuna: experiment=reference_cutest optimizer=optuna seed=range(1000,1006) problem=$held_out_cutest
held_out_constrained_optuna_gp_80: experiment=reference_constrained optimizer=optuna_gp problem.dim=5 budget=80 seed=range(1000,1004) problem=constrained/f8,constrained/f13,constrained/f26,constrained/f31,constrained/f44,constrained/f49
held_out_constrained_optuna_gp_dim5: experiment=reference_constrained optimizer=optuna_gp problem.dim=5 budget=40 seed=range(1002,1008) problem=$held_out_constrained
held_out_constrained_optuna_gp_dim10: experiment=reference_constrained optimizer=optuna_gp problem.dim=10 budget=40 seed=range(1002,1004) problem=$held_out_constrained
