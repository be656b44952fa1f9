# A column that is another plus a faint signal spans the same space as the signal does.
let m = 900
let rest = [sin(j * vector(1..m)^2) for j in 1..310]
let signal = cos(vector(1..m)^2 / 7)
let y = signal + 0.3 * sin(vector(1..m)^2 / 3)
fn least(column) = erm(Linear, huber, examples(transpose(concat(rest, [column])), y)).fit.objective
assert_close(least(rest[1] + 1e-10 * signal) / least(signal), 1, 1e-3)
