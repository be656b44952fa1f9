erm(H, l2 = 1, S)
