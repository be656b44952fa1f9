# Lists of any values.

## The list of f(x) for each x.
##     map(sqrt, [1, 4, 9])
fn map(f, xs) = [f(x) for x in xs]

## The list of those x for which f(x) is true. Of a sample it gives a sample.
##     filter(fn(x) = x % 2 == 0, 1..6)
fn filter(f, xs) {
  if kind(xs) == "sample" { xs[[i for i in 1..len(xs) if f(xs[i])]] } else { [x for x in xs if f(x)] }
}

## The items from last to first.
##     reverse(["a", "b", "c"])
fn reverse(list) {
  let items = vector(list)
  if not _is_traced(items) { return _reverse(items) }
  items[len(items) + 1 - vector(1..len(items))]
}

## All the elements of an array, row by row, or of lists within lists, as one list.
##     flatten([[1, 2], [3]])
fn flatten(a) {
  if _is_array(a) or not _is_list(a) { return _flatten(a) }
  concat([if _is_list(item) { flatten(item) } else { [item] } for item in a])
}

## The items in order: numbers by size, texts by character code, lists and tuples item by item.
## With `by`, they are ordered as by(item) is. Equal items stay in the order that they had, and
## nan and nil come last.
##     sort([3, 1, 2])
##     sort(["pear", "fig", "banana"], by = len, descending = true)
fn sort(list, by = nil, descending = false) {
  let items = vector(list)
  let reversed = if descending { true } else { false }
  if by != nil { return items[argsort(map(by, items), reversed)] }
  if _is_traced(items) { items[argsort(items, reversed)] } else { _sort(items, reversed) }
}

## The positions that put a list in order, so that list[argsort(list)] is sort(list).
##     argsort([30, 10, 20])
fn argsort(list, descending = false) {
  if _is_traced(list) and _is_array(list) and len(shape(list)) == 1 {
    return _argsort_by_counting(if descending { -list } else { list })
  }
  _argsort(list, if descending { true } else { false })
}

# A formula has no sorting step, so there an element's place is the number of those ahead of it.
fn _argsort_by_counting(v) {
  let positions = vector(1..len(v))
  let (own, own_position) = (reshape(v, [len(v), 1]), reshape(positions, [len(v), 1]))
  let tied = v == own or (missing(v) and missing(own))
  let ahead = v < own or (missing(own) and not missing(v)) or (tied and positions < own_position)
  argmax(sum(ahead, axis = 2) + 1 == own_position, axis = 2)
}
