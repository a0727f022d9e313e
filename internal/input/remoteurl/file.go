package remoteurl

import "net/url"

// IsFile reports whether a path is an http or https URL. Under resources, such
// a URL may turn out to be a repository instead.
func IsFile(entry string) bool {
	if !hasPrefixFold(entry, "http:") && !hasPrefixFold(entry, "https:") {
		return false
	}
	_, err := url.Parse(entry)
	return err == nil
}
