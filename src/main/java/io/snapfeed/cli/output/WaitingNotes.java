package io.snapfeed.cli.output;

/** Says why a command waits for a topic, once for each reason. */
public final class WaitingNotes {
  private String last = "";

  public void say(String why) {
    if (!why.equals(last)) {
      Terminal.note(why + " Waiting.");
    }
    last = why;
  }
}
