import { useBackendEvent } from "../api/events";
import { useNavigation } from "../navigation/navigation";
import { levelOf } from "../ui/Callout";
import { dismissToast, toast } from "../ui/toast";

/** Toasts the app's notices, and those of the session in view, for as long as they are true. */
export function useNoticeToasts() {
  const inView = useNavigation((state) => state.session);
  useBackendEvent("notice", ({ quiet, session, level, message }) => {
    if (!quiet && (session === 0 || session === inView)) toast(levelOf(level), message);
  });
  useBackendEvent("notices", ({ withdrawn }) => withdrawn?.forEach(dismissToast));
}
