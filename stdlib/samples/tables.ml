# A sample as a table: changing its columns, and counting and grouping by their values.

# with(S, name = values...)
fn _with_columns(S, changes) {
  let inputs = _field_names(S.domain)
  if same(inputs, nil) {
    error("with: the inputs of this sample have no names\nnote: transform(f, S) changes any inputs")
  }
  let labels = _label_names(S)
  var (columns, labelled, makers) = ({}, nil, [])
  for name in fields(changes) {
    let change = changes[name]
    if _is_maker(change) { makers = push(makers, change) }
    if name in labels {
      if same(change, nil) or len(labels) > 1 {
        error(format("with: \"{}\" is a label, and only a single label can be changed", name))
      }
      let made = _new_column(S, name, change)
      let ys = if _is_maker(change) { [y for (y, _) in made] } else { change }
      labelled = examples(zeros(len(S)), ys)
    } else if not same(change, nil) {
      columns[name] = _new_column(S, name, change)
    } else if name in inputs {
      columns[name] = nil
    } else {
      error(format("with: there is no input \"{}\" to drop\nnote: the inputs are {}", name, inputs))
    }
  }
  _changed(S, columns, labelled, makers)
}

fn _is_maker(change) = kind(change) in {"function", "hypothesis"}

fn _label_names(S) {
  if same(S.labels, nil) { return [] }
  let names = _field_names(S.labels)
  if same(names, nil) { [_describe_column(S, _column_count(S)).name] } else { names }
}

# As a sample of one input.
fn _new_column(S, name, change) {
  if _is_maker(change) { return transform(change, S) }
  if not (kind(change) in {"list", "set"}) {
    error(format("with: {} must be a list, a function of x or nil, not a {}", name, kind(change)))
  }
  if len(change) != len(S) {
    error(format("with: {} has {} values, but the sample has {} examples", name, len(change), len(S)))
  }
  let made = attempt(fn() = examples(change))
  if made.ok { made.value } else { error(format("with: in {}, {}", name, made.error)) }
}

## A record {value, count} for each value in a list, the commonest first. Missing values are counted
## together, as nil.
##     counts(column(dataset("penguins"), "sex"))
fn counts(list) {
  if kind(list) != "list" { error("counts: expected a list, such as column(S, name), not a " + kind(list)) }
  let lines = [{value: value, count: len(positions)} for (value, positions) in _places_of(list)]
  sort(lines, by = fn(line) = line.count, descending = true)
}

## A pair (value, part) for each value in a column of S, in rising order: the part has the examples
## with that value. Those where it is missing come last, under nil.
##     [{sex: sex, birds: len(part)} for (sex, part) in groups(dataset("penguins"), "sex")]
fn groups(S, name) = [(value, S[positions]) for (value, positions) in _places_of(column(S, name))]

# Each value of a list in rising order, and the positions that hold it.
fn _places_of(list) {
  let absent = [same(missing(v), true) for v in list]
  let positions = vector(1..len(list))
  let rest = if any(absent) { [(nil, positions[absent])] } else { [] }
  if all(absent) { return rest }
  let present = positions[not absent]
  let values = set(sort(unique(list[present])))
  let codes = [index(values, v) for v in list[present]]
  let ordered = present[argsort(codes)]
  let sizes = _tally(codes, size(values))
  let ends = cumsum(sizes)
  concat([(values[i], ordered[ends[i] - sizes[i] + 1..ends[i]]) for i in 1..len(ends)], rest)
}
