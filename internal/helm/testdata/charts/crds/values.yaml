inner: {enabled: true}
