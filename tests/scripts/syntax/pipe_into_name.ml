let y = x |> sort
