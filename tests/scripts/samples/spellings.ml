# Texts that differ only in letter case may be one thing or two, and the declared set says which.
let path = args[1] + "/answers.csv"
write(path, [{x: 1, y: "yes"}, {x: 2, y: "no"}, {x: 3, y: "Yes"}])
print(read(path, label = "y", labels = {"no", "yes"}).y)
print(read(path, label = "y", labels = {"no", "yes", "Yes"}).y)
print(attempt(fn() = read(path, label = "y")).error)
