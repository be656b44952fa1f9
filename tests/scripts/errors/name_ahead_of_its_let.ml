print(n)
let n = 1
