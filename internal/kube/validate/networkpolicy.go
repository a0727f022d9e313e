package validate

import netutils "k8s.io/utils/net"

func policyPort(f *field) {
	port, end := f.get("port"), f.get("endPort")
	port.port()
	end.portNumber()
	if _, isNumber := port.integer(); isNumber {
		port.notAbove(end)
	} else if !port.inDoubt() {
		end.forbid("unless port is a number")
	}
}

func policyPeer(f *field) {
	if !f.get("podSelector").isSet() {
		f.exactlyOne("namespaceSelector", "podSelector", "ipBlock")
	} else {
		f.atMostOne("podSelector", "ipBlock")
	}
	block := f.get("ipBlock")
	block.get("cidr").follows(cidr)
	block.get("except").itemsFollow(cidr)
	_, whole, err := netutils.ParseCIDRSloppy(block.get("cidr").text())
	if err != nil {
		return
	}
	wholeBits, _ := whole.Mask.Size()
	for _, except := range block.get("except").items() {
		if _, part, err := netutils.ParseCIDRSloppy(except.text()); err == nil {
			if bits, _ := part.Mask.Size(); bits <= wholeBits || !whole.Contains(part.IP) {
				except.expected("a smaller range within cidr")
			}
		}
	}
}
