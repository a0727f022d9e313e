word: a
isFalse: false
zero: 0
list: []
map: {}
empty: ""
nothing: null
