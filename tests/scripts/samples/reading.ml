# A spreadsheet's export: a title, semicolons, decimal commas, ids and missing cells.
let S = read("files/orders.csv", label = "paid", keep = ["id"])
assert(same(column(S, "id"), ["007", "008", "009", "010"]))
assert(same(column(S, "unit_price"), [1.5, nan, 1250.25, 4]))
assert(same(column(S, 2), ["Kiel", "Hanoi", nil, "Kiel"]))
assert(same(S.y, ["yes", "no", "yes", "no"]) and same(column(S, "paid"), S.y))
assert(same(column(complete(S)[[2, 1]], "id"), ["010", "007"]))
assert(contains(attempt(fn() = S.town).error, "column(S, \"town\")"))

# A record picks and orders its columns, and a declared set may hold NA.
let T = read("files/orders.csv", domain = {town: {"NA", "kiel"}, id: 1..10}, unknown = "missing")
assert(same(column(T, "town"), ["kiel", nil, "NA", "kiel"]))
assert(same(complete(T).x, [[0, 1, 7], [1, 0, 9], [0, 1, 10]]))

# Any other domain takes the columns that are left.
let U = read("files/orders.csv", domain = real, label = 4, drop = ["town", 2])
assert(same(U.x, [7, 8, 9, 10]))

assert(same(column(read("files/windows.csv", encoding = "windows-1252"), "town"), ["Köln", "Zürich"]))
assert(same(read_baskets("files/baskets.txt"), [["tea", "jam"], ["bread"], ["salt, fine", "tea"]]))

let sparse = read("files/sparse.txt")
assert(same(sparse.domain, real^40) and same(sparse.labels, {-1, 1}))
assert(same(column(sparse, 40), [2, 0, -1]) and sum(sparse.x) == 4.5)
let line = summary(sparse)[40]
assert(line.min == -1 and line.max == 2 and line.distinct == 3 and line.missing == 0)
assert_close([line.mean, summary(sparse[[1, 1, 2]])[40].mean, summary(sparse)[39].mean], [1 / 3, 4 / 3, 0])
assert(dim(read("files/sparse.txt", domain = interval(-1, 3)^50).domain) == 50)
print("ok")
