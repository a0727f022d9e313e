nothing: null
says: "a <no value> b"
map: {}
word: a
