# Vectors and matrices.

## The sum of the products of two vectors' elements; for matrices, a @ b.
##     dot([1, 2], [3, 4])
fn dot(a, b) = _as_array(a) @ _as_array(b)

# A lone number counts as a vector of one, as it does in a domain of single numbers.
fn _as_array(a) {
  let numbers = _numbers(a)
  if _is_list(numbers) { numbers } else { [numbers] }
}

## The Euclidean length: of all the elements, or along `axis`. Its slope at 0 is 0.
##     norm([3, 4])
fn norm(v, axis = nil) {
  let numbers = _numbers(v)
  if _is_traced(numbers) { return _root(sum(numbers * numbers, axis)) }
  let flat = _flatten(numbers)
  let length = sqrt(if axis == nil { flat @ flat } else { sum(numbers * numbers, axis) })
  if len(flat) == 0 or all(1e-15 < length < inf) { return length }
  _rescaled(fn(scaled) = sqrt(sum(scaled^2, axis)), numbers, axis)
}

## The matrix of the products a[i] * b[j].
##     outer([1, 2], [1, 10, 100])
fn outer(a, b) = _column(_flatten(a)) * _flatten(b)

fn _column(v) = reshape(v, [len(v), 1])

## The diagonal of a matrix; or for a vector, the matrix with it on the diagonal.
##     diag([[1, 2], [3, 4]])
##     diag([1, 2])
fn diag(a) {
  let numbers = _as_array(a)
  # In this form, erm can see that the matrix is linear in the vector.
  if _is_traced(numbers) and len(shape(numbers)) == 1 {
    return _select(eye(len(numbers)) == 1, numbers, 0)
  }
  _diag(numbers)
}

## The sum of the diagonal of a square matrix.
##     trace([[1, 2], [3, 4]])
fn trace(A) {
  let lengths = shape(A)
  if len(lengths) != 2 or lengths[1] != lengths[2] {
    error(format("trace takes a square matrix, not the shape {}", lengths))
  }
  sum(diag(A))
}

## The inverse of a square matrix. To apply it to something, `solve` is faster and more exact.
##     inverse([[2, 0], [0, 4]])
fn inverse(A) = if _is_traced(A) { solve(A, eye(len(A))) } else { _inverse(A) }
