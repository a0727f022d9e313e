top: null
map: {inner: null, kept: 1}
inner: {fromParent: null}
