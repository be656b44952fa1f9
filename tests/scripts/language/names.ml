# A name is the latest earlier binding, then the next declaration, then the library's, then a later let.
let a = 1
fn early() = a
let a = 2
print(early(), a)

fn uses_later() = (helper(), limit, len("abc"))
fn helper() = "declared"
let limit = 5
let len = 0
print(uses_later())

fn uses_own() = exp(0)
fn exp(x) = "mine"
print(uses_own(), sigmoid(0))

fn too_soon() = late
print(attempt(too_soon).error)
let late = 1
