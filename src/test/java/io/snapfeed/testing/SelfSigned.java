package io.snapfeed.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A key and a certificate for 127.0.0.1 that nobody trusts, made by the JDK's keytool. */
public final class SelfSigned {
  private SelfSigned() {}

  public static void writeStore(Path store, String password) throws IOException {
    Process keytool =
        new ProcessBuilder(
                Path.of(Snapfeed.JAVA).resolveSibling("keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=localhost",
                "-ext",
                "SAN=ip:127.0.0.1",
                "-keystore",
                store.toString(),
                "-storepass",
                password)
            .start();
    assertThat(keytool.onExit().join().exitValue()).isZero();
  }

  /** What a server needs for TLS. Its store is left in the folder. */
  public static SSLContext serverContext(Path folder) throws IOException, GeneralSecurityException {
    Path store = folder.resolve("server.p12");
    writeStore(store, "password");
    char[] password = "password".toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(store.toFile(), password), password);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    return tls;
  }
}
