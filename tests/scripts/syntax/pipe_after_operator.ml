let y = x + x |> f()
