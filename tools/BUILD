exports_files(["icc-run"])
