package advice

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/check/field"
	"github.com/kply/kply/internal/yaml/node"
)

// staleHosts warns of a Service's old host name.
func (x *Build) staleHosts(o *object, f field.Field, n *names) {
	if strings.Contains(f.Value.Value, ".svc") {
		x.staleFullHosts(o, f, n)
	}
	if strings.Contains(f.Value.Value, ":") {
		x.staleAddresses(o, f, n)
	}
	label, name := settingOf(f)
	if f.Parent == "data" && o.Id().Kind == "ConfigMap" {
		label = f.Key
	}
	if n.changed[name] != nil && hostSetting().MatchString(plain(label)) {
		if meant := n.gone("Service", name, x.m.Namespace(o.Id())); meant != nil {
			x.warnHost(o, f, name, meant, meant.Id().Name)
		}
	}
}

var (
	// hostSetting fits DB_HOST and --redis-addr, and not the virtual host of a queue.
	hostSetting = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[^v])host$|.hostname$|addr(ess)?$`) })
	// address fits [SCHEME://][USER@]NAME[.NAMESPACE][:PORT], with what follows it in the same word.
	address = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:([\w:+]+):///?)?(?:[^/@]*@)?([a-z][a-z\d-]*)(?:\.([a-z\d-]+))?(?::(\d+))?(?:$|[/?])`)
	})
)

// staleFullHosts looks in a text for NAME.NAMESPACE.svc.
func (x *Build) staleFullHosts(o *object, f field.Field, n *names) {
	// A text that has a name in several namespaces tries each, and gets "" here.
	var hosts []string
	namespaceOf := map[string]string{}
	for host := range strings.FieldsFuncSeq(f.Value.Value, func(c rune) bool { return c != '.' && !isLabelRune(c) }) {
		labels := strings.Split(host, ".")
		i := slices.Index(labels, "svc")
		if i < 2 {
			continue
		}
		name, namespace := labels[i-2], labels[i-1]
		if known, ok := namespaceOf[name]; !ok {
			hosts = append(hosts, name)
			namespaceOf[name] = namespace
		} else if known != namespace {
			namespaceOf[name] = ""
		}
	}
	for _, name := range hosts {
		// An object that states no namespace is in default only until it is applied.
		if meant := n.gone("Service", name, namespaceOf[name]); meant != nil && meant.Id().Namespace != "" {
			x.warnHost(o, f, name+"."+namespaceOf[name]+".svc", meant, meant.Id().Name+"."+meant.Id().Namespace+".svc")
			return
		}
	}
}

// staleAddresses looks in a text for the shorter forms of a host. Since those could
// be anything, it takes one only with a port of the Service, written or implied.
func (x *Build) staleAddresses(o *object, f field.Field, n *names) {
	if strings.HasSuffix(strings.ToLower(f.Key), "image") {
		return
	}
	for word := range strings.FieldsFuncSeq(f.Value.Value, func(c rune) bool { return strings.ContainsRune(" \t\r\n\"'`=,;()[]", c) }) {
		if !strings.Contains(word, ":") {
			continue
		}
		parts := address().FindStringSubmatch(word)
		if parts == nil {
			continue
		}
		scheme, name, namespace, port := parts[1], parts[2], parts[3], parts[4]
		meant := n.gone("Service", name, cmp.Or(namespace, x.m.Namespace(o.Id())))
		if meant == nil || !meant.hasPort(cmp.Or(port, usualPort(scheme))) {
			continue
		}
		if port == "" && strings.Contains(f.Value.Value, "upstream "+name) {
			return // In a proxy's configuration, a URL may name a group of servers.
		}
		id := meant.Id()
		if namespace == "" {
			x.warnHost(o, f, name, meant, id.Name)
			return
		}
		if id.Namespace != "" {
			x.warnHost(o, f, name+"."+namespace, meant, id.Name+"."+id.Namespace)
			return
		}
	}
}

func usualPort(scheme string) string {
	return map[string]string{
		"http":       "80",
		"https":      "443",
		"amqp":       "5672",
		"mongodb":    "27017",
		"mysql":      "3306",
		"postgres":   "5432",
		"postgresql": "5432",
		"redis":      "6379",
	}[strings.TrimPrefix(scheme, "jdbc:")]
}

func (o *object) hasPort(port string) bool {
	for _, item := range node.Items(node.Get(o.Node(), "spec", "ports")) {
		if node.Text(item, "port") == port {
			return true
		}
	}
	return false
}

func (x *Build) warnHost(o *object, f field.Field, host string, meant *object, now string) {
	if meant.isService() && host != now {
		x.warnStale(f.Value, meant, "%s names the host %s, which is now %s", o, host, now).Hint(rewriteHint)
	}
}
