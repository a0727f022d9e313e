config:
  title: "a \"b\"\n"
  port: 8080
  ratio: 0.5
  a.b: true
  list: [a, b]
  table: {inner: {x: z}, key: w}
  rows: [{a: p}, {a: q}]
