if a && b { }
