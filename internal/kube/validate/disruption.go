package validate

func disruptionBudget(spec *field) {
	spec.atMostOne("minAvailable", "maxUnavailable")
	for _, f := range spec.pick("minAvailable", "maxUnavailable") {
		f.amount(100)
	}
}
