erm(Linear, squared, examples([1], [2]), L2 = 1)
