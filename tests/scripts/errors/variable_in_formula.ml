var slope = 2
fn line(x) = slope * x
risk(line, squared, examples([1], [2]))
