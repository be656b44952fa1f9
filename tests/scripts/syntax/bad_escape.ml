let path = "C:\data"
