print(v[1:3])
