package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"

	"go.yaml.in/yaml/v3"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/kply/kply/internal/support/budget"
)

// The errors here leave out those of the parsers, which can quote a password.

// helmFile returns the path of one of helm's settings files: the value of a variable, or else a name in helm's folder.
func helmFile(variable string, name ...string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(helmConfigHome(), filepath.Join(name...)))
}

func helmConfigHome() string {
	if dir := os.Getenv("HELM_CONFIG_HOME"); dir != "" {
		return dir
	}
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "helm")
	}
	switch runtime.GOOS {
	case "windows":
		return filepath.Join(os.Getenv("APPDATA"), "helm")
	case "darwin":
		return filepath.Join(homeDir(), "Library", "Preferences", "helm")
	}
	return filepath.Join(homeDir(), ".config", "helm")
}

// homeDir is never empty, since a relative path would lead into the repository.
func homeDir() string {
	home, _ := os.UserHomeDir() // Without one there are no logins.
	return cmp.Or(home, string(filepath.Separator))
}

// repositoryLogin is an entry of helm's repositories.yaml.
type repositoryLogin struct {
	URL, Username, Password string

	CAFile     string `yaml:"caFile"`
	CertFile   string `yaml:"certFile"`
	KeyFile    string `yaml:"keyFile"`
	SkipVerify bool   `yaml:"insecure_skip_tls_verify"`
}

// addedRepository returns what helm has for the repository at base. Of several entries, one with a password wins.
func addedRepository(base *url.URL) (found repositoryLogin, err error) {
	file := helmFile("HELM_REPOSITORY_CONFIG", "repositories.yaml")
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	if err != nil {
		return found, fmt.Errorf("cannot read helm's logins: %w", err)
	}
	var stored struct{ Repositories []repositoryLogin }
	if yaml.Unmarshal(data, &stored) != nil {
		return found, fmt.Errorf("cannot read helm's logins: %s is malformed", file)
	}
	for _, entry := range stored.Repositories {
		address, err := url.Parse(entry.URL)
		isSame := err == nil && mayShareLogin(address, base) && address.JoinPath("/").Path == base.Path
		if !isSame || found.Password != "" {
			continue
		}
		found = entry
		if password, isInURL := address.User.Password(); isInURL && entry.Password == "" {
			found.Username = address.User.Username()
			found.Password = password
		}
	}
	return found, nil
}

// tlsConfig returns nil if the entry has no settings for TLS.
func (l repositoryLogin) tlsConfig() (*tls.Config, error) {
	if l.CAFile == "" && l.CertFile == "" && !l.SkipVerify {
		return nil, nil
	}
	config := &tls.Config{InsecureSkipVerify: l.SkipVerify}
	if l.CAFile != "" {
		authorities, err := os.ReadFile(l.CAFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read the caFile that helm has for the repository: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM(authorities)
	}
	if l.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(l.CertFile, l.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cannot use the certFile that helm has for the repository: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// registryLogin is the outcome of looking for the login to a registry.
type registryLogin struct {
	auth.Credential
	// file is where it was found. If there is none, it is one that could not be used, or "".
	file string
}

// findRegistryLogin looks in a kustomization's configHome, in helm's settings, and in docker's.
// A faulty file or a missing helper is no error, since most registries need no login.
func findRegistryLogin(ctx context.Context, host, configHome string) registryLogin {
	type place struct {
		file string
		open func(file string) (credentials.Store, error)
	}
	var places []place
	if configHome != "" {
		// A file of the repository's may not name a helper to run.
		places = append(places, place{filepath.Join(configHome, "registry", "config.json"), openWithoutHelpers})
	}
	dockerHome := cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(homeDir(), ".docker"))
	places = append(places,
		place{helmFile("HELM_REGISTRY_CONFIG", "registry", "config.json"), openWithHelpers},
		place{filepath.Join(dockerHome, "config.json"), openWithHelpers})

	var none registryLogin
	for _, each := range places {
		var found auth.Credential
		store, err := each.open(each.file)
		if err == nil {
			found, err = credentials.Credential(store)(ctx, host)
		}
		switch {
		case err != nil:
			none.file = each.file
		case found != auth.EmptyCredential:
			return registryLogin{found, each.file}
		}
	}
	return none
}

func openWithHelpers(file string) (credentials.Store, error) {
	return credentials.NewStore(file, credentials.StoreOptions{})
}

func openWithoutHelpers(file string) (credentials.Store, error) {
	data, err := budget.New(budget.Aside).ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return credentials.NewMemoryStore(), nil
	}
	if err != nil {
		return nil, err
	}
	return credentials.NewMemoryStoreFromDockerConfig(data)
}

// hint says what to do about a refusal.
func (l registryLogin) hint(host string) string {
	switch {
	case l.Credential != auth.EmptyCredential:
		return "check the name, and the login for " + host + " in " + l.file
	case l.file != "":
		return "kply found no login for " + host + ": " + l.file + " is malformed, or the helper that it names has failed"
	}
	return "check the name, or log in with `helm registry login " + host + "` or `docker login " + host + "`"
}
