def gain(x):
    with open("calls", "a") as calls:
        print(*x, file=calls)
    return float("nan") if x[0] > 0.9 else 10 - (x[0] - 0.3) ** 2 - (x[0] * x[1] - 0.7) ** 2
# a comment
