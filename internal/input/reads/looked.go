package reads

// Looked returns what is Touched, and the folders that were listed. A nil Log has none.
func (l *Log) Looked() []string {
	paths := l.Touched()
	if l != nil {
		for each := range l.All() {
			for _, glob := range each.Globs {
				paths = append(paths, glob.Dir)
			}
		}
	}
	return paths
}
