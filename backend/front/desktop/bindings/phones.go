package bindings

import (
	"encoding/base64"

	"sidepocket/backend/feature/phone"
)

// Phones is Menu → Devices and the phone panel.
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

// ToolsOffer says how adb can be had on this computer.
func (p *Phones) ToolsOffer() phone.ToolsOffer { return p.app.Phones.ToolsOffer() }

// DownloadTools gets platform-tools, with "toolsDownload" events on the way.
func (p *Phones) DownloadTools() error { return p.app.Phones.DownloadTools(p.ctx) }

// DownloadScrcpy gets the server through which text outside ASCII is typed.
func (p *Phones) DownloadScrcpy() error { return p.app.Phones.DownloadScrcpy(p.ctx) }

// Check tries each thing that tasks rely on.
func (p *Phones) Check(serial string) (phone.Checkup, error) {
	return p.app.Phones.Check(p.ctx, serial)
}

// Emulators names the SDK's virtual devices.
func (p *Phones) Emulators() ([]string, error) { return p.app.Phones.Emulators(p.ctx) }

// StartEmulator returns when adb lists the emulator.
func (p *Phones) StartEmulator(name string) error { return p.app.Phones.StartEmulator(p.ctx, name) }

// SetPIN keeps a phone's PIN in the keychain; "" forgets it.
func (p *Phones) SetPIN(serial, pin string) error { return p.app.Phones.SetPIN(p.ctx, serial, pin) }

// Uses says who has each phone, and who waits for it. The "phoneUse" event follows it.
func (p *Phones) Uses() []phone.Use { return p.app.Phones.Uses() }

// Pause gives a phone to the person, or back to the tasks.
func (p *Phones) Pause(serial string, paused bool) error { return p.app.Phones.Pause(serial, paused) }

// Control does on a phone what the person did in its panel.
func (p *Phones) Control(serial string, input phone.Input) error {
	return p.app.Phones.Control(p.ctx, serial, input)
}
