package io.snapfeed.archive;

import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;

/** An Ed25519 public key, which checks checkpoints. */
public final class VerifyingKey {
  static final String ALGORITHM = "Ed25519";

  private static final String LABEL = "PUBLIC KEY";

  private final PublicKey key;

  VerifyingKey(PublicKey key) {
    this.key = key;
  }

  public static VerifyingKey load(Path file) {
    return new VerifyingKey(
        Pem.load(file, LABEL, (keys, der) -> keys.generatePublic(new X509EncodedKeySpec(der))));
  }

  public String toPem() {
    return Pem.write(LABEL, key.getEncoded());
  }

  boolean verifies(byte[] message, byte[] signature) {
    try {
      Signature check = Signature.getInstance(ALGORITHM);
      check.initVerify(key);
      check.update(message);
      return check.verify(signature);
    } catch (GeneralSecurityException e) {
      return false;
    }
  }
}
