# Matrices line up at the decimal point, under whatever stands before them.
print([[1, -20.5, 3, 0], [100, 2, 0.25, 0], [-1, 0, 7, 0], [0, 0, 0, nan]])
print("ε:", eye(4) > 0)
# All digits are kept while a row fits on a line.
print(ones([7, 2]) / [3, 1])
print(ones([2, 7]) / 3)
print(reshape(vector(1..200), [10, 20]))

# Records with the same fields are a table, in which a wide character takes two columns.
let cities = [{city: "東京", share: 1 / 3, n: 1000}, {city: "Kiel", share: 0.5, n: nil}]
print(cities)
print(table(push(cities, {n: 7, note: "two\nlines"}), digits = 2))
print(format("{:>6}|{:<6}|", "東京", "é"))
print(examples([{city: "東京", n: 1}, {city: "Kiel", n: 2}]))
print([{i: i} for i in 1..101])
print([{a: 1}, {b: 2}], [{a: 1}], text(cities[2..2] |> push(cities[2])))

# A hypothesis is a summary, without the defaults of its family; text gives all of it.
let h = member(Linear(real^2, 1..3), w = [[1 / 3, -10], [2, 0.5], [0, 0]], b = [0, 0, 2 / 3])
print(with(h, fit = {solver: "guess", objective: 1 / 7}))
print([Linear(real), Linear(real, offset = false), Linear(real, {0, 1}, false)])
print(text(member(Linear(real), w = [1 / 3], b = 0)))
