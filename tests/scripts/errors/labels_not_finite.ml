erm(Linear, cross_entropy, examples([1, 2, 3], [0, 1, 2]))
