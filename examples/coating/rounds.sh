#!/bin/sh
# Five rounds of four experiments. In a real lab, you do what measure.py does here.
set -e
here=$(dirname "$0")

lowbudget ask problem=manual problem.name=coating budget=20 "problem.data=$here/last_year.csv" \
    'problem.variables={celsius:int(120,220,step=5),minutes:int(5,60),primer:choice(none,zinc,epoxy)}' \
    problem.objective=strength problem.maximize=true 'problem.constraints=[yellowing<=3]'

for round in 1 2 3 4 5; do
    lowbudget ask n=4 "out=round$round.csv"
    python "$here/measure.py" "round$round.csv"
    lowbudget tell "file=round$round.csv"
done
