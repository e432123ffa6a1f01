return { name = "folder" }
