package validate

func podScheduling(spec *field) {
	labels(spec.get("nodeSelector"))
	uniqueBy(spec.get("topologySpreadConstraints").items(), "topologyKey and whenUnsatisfiable",
		valuesOf("topologyKey", "whenUnsatisfiable"))
	if required := spec.get("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"); required.isSet() {
		required.require("nodeSelectorTerms")
		for _, expressions := range required.get("nodeSelectorTerms").each("matchExpressions") {
			for _, values := range expressions.each("values") {
				values.itemsFollow(labelValue)
			}
		}
	}
}

func toleration(f *field) {
	key, operator := f.get("key"), f.get("operator")
	key.follows(labelKey)
	if !key.isSet() && !key.inDoubt() && operator.isNot("Exists") {
		operator.expected("Exists, since there is no key")
	}
	switch value := f.get("value"); {
	case operator.is("Exists"):
		value.forbid("with the operator Exists")
	case operator.is("Gt", "Lt"):
		operator.needsGate(comparingTolerations)
	default:
		value.follows(labelValue)
	}
	if f.get("effect").isNot("NoExecute") {
		f.get("tolerationSeconds").forbid("unless the effect is NoExecute")
	}
}

func nodeSelectorTerm(f *field) {
	for _, expression := range f.get("matchExpressions").items() {
		requirement(expression)
	}
	for _, expression := range f.get("matchFields").items() {
		expression.get("key").oneOf("metadata.name")
		if values := expression.get("values"); len(values.items()) != 1 {
			values.expected("one value")
		}
	}
}

func affinityTerm(f *field) {
	f.require("topologyKey")
	f.get("topologyKey").follows(labelKey)
	f.get("namespaces").itemsFollow(dnsLabel)
	labelKeys(f)
}

// labelKeys checks the keys whose values the server adds to a term's selector.
func labelKeys(term *field) {
	for _, keys := range term.pick("matchLabelKeys", "mismatchLabelKeys") {
		keys.itemsFollow(labelKey)
		if selector := term.get("labelSelector"); selector.value == nil && !selector.inDoubt() {
			keys.forbid("without a labelSelector")
		}
	}
}

func weightedTerm(f *field) { f.get("weight").between(1, 100) }

func spreadConstraint(f *field) {
	f.require("topologyKey", "whenUnsatisfiable")
	labelKeys(f)
	f.get("maxSkew").atLeast(1)
	f.get("minDomains").atLeast(1)
	if f.get("whenUnsatisfiable").isNot("DoNotSchedule") {
		f.get("minDomains").forbid("unless whenUnsatisfiable is DoNotSchedule")
	}
}
