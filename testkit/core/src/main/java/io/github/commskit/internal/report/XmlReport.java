package io.github.commskit.internal.report;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.ReportFiles;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.outcome.Verdict;
import java.io.StringWriter;
import java.util.List;
import java.util.Locale;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes one class's {@code TEST-*.xml} as Failsafe does, with one test case per id. */
final class XmlReport {
  private XmlReport() {}

  static void write(Report report, String className) {
    List<Row> results =
        report.results().stream()
            .filter(result -> result.entry().className().equals(className))
            .toList();
    StringWriter text = new StringWriter();
    try {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
      xml.writeStartDocument("UTF-8", "1.0");
      xml.writeCharacters("\n");
      xml.writeStartElement("testsuite");
      xml.writeAttribute("name", className);
      xml.writeAttribute("time", seconds(results.stream().mapToDouble(Row::seconds).sum()));
      xml.writeAttribute("tests", String.valueOf(results.size()));
      xml.writeAttribute("errors", count(results, "error"));
      xml.writeAttribute("skipped", count(results, "skipped"));
      xml.writeAttribute("failures", count(results, "failure"));
      for (Row result : results) {
        xml.writeCharacters("\n  ");
        writeCase(xml, result);
      }
      xml.writeCharacters("\n");
      xml.writeEndDocument();
      xml.close();
    } catch (XMLStreamException e) {
      throw new KitException("cannot write the XML report of " + className + ": " + e, e);
    }
    ReportFiles.write(
        report.settings().reporting().directory().resolve("TEST-" + className + ".xml"),
        text + "\n");
  }

  private static void writeCase(XMLStreamWriter xml, Row result) throws XMLStreamException {
    xml.writeStartElement("testcase");
    xml.writeAttribute("name", Text.printable(result.id()));
    xml.writeAttribute("classname", result.entry().className());
    xml.writeAttribute("time", seconds(result.seconds()));
    if (result.verdict() != Verdict.PASSED) {
      xml.writeStartElement(element(result));
      if (result.verdict().breaksBuild()) {
        xml.writeAttribute("message", result.headline());
        xml.writeAttribute("type", result.trace().split("[:\n]", 2)[0]);
        xml.writeCharacters(result.message() + "\n\n" + result.trace());
      } else {
        xml.writeAttribute("message", Text.word(result.verdict()) + ": " + result.headline());
      }
      xml.writeEndElement();
    }
    xml.writeEndElement();
  }

  private static String element(Row result) {
    return switch (result.verdict()) {
      case PASSED -> "";
      case FAILED -> "failure";
      case ERROR -> "error";
      case KNOWN_FAILURE, UNSUPPORTED, SKIPPED -> "skipped";
    };
  }

  private static String count(List<Row> results, String element) {
    return String.valueOf(
        results.stream().filter(result -> element(result).equals(element)).count());
  }

  private static String seconds(double seconds) {
    return String.format(Locale.ROOT, "%.3f", seconds);
  }
}
