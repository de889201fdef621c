#!/bin/sh
# A coating of five parts that add up to 100, in five rounds of four. measure.py stands in for the lab.
set -e
part='int(0,60,step=5)'

lowbudget ask problem=manual problem.name=recipe budget=20 problem.objective=hardness problem.maximize=true \
    "problem.variables={resin:int(20,80,step=5),hardener:$part,filler:$part,pigment:$part,solvent:$part}" \
    'problem.constraints=[resin+hardener+filler+pigment+solvent==100,viscosity<=4]'

for round in 1 2 3 4 5; do
    lowbudget ask n=4 "out=round$round.csv"
    python "$(dirname "$0")/measure.py" "round$round.csv"
    lowbudget tell "file=round$round.csv"
done
