package tools

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"slices"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/kinds"
	"sidepocket/backend/core/message"
	"sidepocket/backend/feature/tools/mask"
)

// keptScripts counts the scripts and their logs together. Each is in its task's transcript too.
const keptScripts = 400

// scriptName is exactly what is kept, so that a script which has been given a name stays.
var scriptName = regexp.MustCompile(`^task-\d+-[0-9a-f]{8}\.(?:sh|log)$`)

type scriptArgs struct {
	Script     string  `json:"script"`
	TimeoutSec float64 `json:"timeoutSec,omitempty"`
}

// prepareScript is bash for a task: it names the phone to adb, and keeps the script with its output.
func (s *Service) prepareScript(ctx context.Context, call agent.Invocation, args scriptArgs) (agent.Action, error) {
	session := &call.Session
	if session.Env == nil {
		session.Env = os.Environ()
	}
	if session.Phone != kinds.NoPhone {
		session.Env = append(slices.Clip(session.Env), "ANDROID_SERIAL="+session.Phone)
	}
	action, err := s.prepareBash(ctx, call, bashArgs{Command: args.Script, Timeout: args.TimeoutSec})
	run := action.Run
	// A call's id comes from a provider, so it is not used as a name.
	id := sha256.Sum256([]byte(call.CallID))
	stem := fmt.Sprintf("scripts/task-%d-%x", session.ID, id[:4])
	action.Run = func(ctx context.Context) (agent.Result, error) {
		if err := s.keep(ctx, call, stem+".sh", args.Script); err != nil {
			return agent.Result{}, err
		}
		result, err := run(ctx)
		if err != nil {
			return result, err
		}
		kept := "[Kept as " + stem + ".sh]"
		if err := s.keep(ctx, call, stem+".log", message.Message{Parts: result.Parts}.Text()); err != nil {
			kept = fmt.Sprintf("[The output could not be kept: %v.]", err)
		}
		result.Parts = append(result.Parts, message.Text(kept))
		return result, nil
	}
	return action, err
}

func (s *Service) keep(ctx context.Context, call agent.Invocation, name, text string) error {
	// Also what the person let this script read: any later call may read the file.
	text = s.masks.For(ctx, call.Session, mask.Call{}).Mask(s.secrets.Redact(call.History, text))
	folder.MakeRoom(call.Session.Folder, "scripts", scriptName, keptScripts)
	// Not located: a link named scripts must not lead this anywhere that the gate has not judged.
	return folder.ReplaceIn(call.Session.Folder, name, []byte(text+"\n"), 0o644)
}
