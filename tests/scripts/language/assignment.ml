var A = [[1, 2], [3, 4]]
let before = A
A[1, 2] = 9
A[2][1] += 10
print(A, before)
A[:, 1] = [0, -1]
A[A > 5] = 5
print(A)
A[1] = 7
print(A)
A[2] = [1, 2, 3]
print(A)

var v = [1, 2, 3]
v[2] = "two"
print(v)
v[2] = 2
print(v * 2)
v[[1, 3]] *= 10
print(v)

var r = {n: 1, inner: {xs: [1]}}
let old = r
r.n += 1
r.inner.xs = push(r.inner.xs, 2)
r.inner.xs[1] = 5
r["new"] = true
print(r, old)

var flags = [true, false]
flags[2] = true
print(flags)
flags[1] = 3
print(flags)

# A failed assignment loses nothing.
fn spoil() { v[9] = 0 }
print(attempt(spoil).ok, v)
