print(a == b == c)
