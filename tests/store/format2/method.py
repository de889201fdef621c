def search(objective, rng):
    while objective.remaining:
        objective(rng.uniform(objective.lower, objective.upper))
# a comment
