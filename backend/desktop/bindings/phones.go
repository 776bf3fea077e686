package bindings

import (
	"encoding/base64"

	"sidepocket/backend/phone"
)

// Phones is Menu → Devices.
type Phones struct{ Deps }

// Devices lists the phones, and from then on the "devices" event follows them.
// It starts adb, so it is for when a person asks about phones, not for start-up.
func (p *Phones) Devices() phone.DeviceList {
	defer p.app.Phones.Watch()
	return p.app.Phones.Devices(p.ctx)
}

// SetDefault chooses the phone for tasks that name none.
func (p *Phones) SetDefault(serial string) error { return p.app.Phones.SetDefault(serial) }

// Connect reaches a phone over Wi-Fi, and pairs with it when a code is given.
func (p *Phones) Connect(address, pairingCode string) error {
	return p.app.Phones.Connect(p.ctx, address, pairingCode)
}

// Screenshot returns the phone's screen as a data URL.
func (p *Phones) Screenshot(serial string) (string, error) {
	jpeg, err := p.app.Phones.Screenshot(p.ctx, serial)
	if err != nil {
		return "", err
	}
	return "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(jpeg), nil
}
