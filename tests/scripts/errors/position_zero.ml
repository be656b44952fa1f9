let v = [1, 2, 3]
print(v[0])
