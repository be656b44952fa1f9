let S = examples([0, 1], [0, 1])
gradient(member(Linear(real, {0, 1})), zero_one, S)
