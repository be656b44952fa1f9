if !done { }
