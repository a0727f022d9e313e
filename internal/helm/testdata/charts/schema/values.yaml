port: 80
inner: {enabled: true}
