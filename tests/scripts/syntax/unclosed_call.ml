print(sum([1, 2])
let y = 2
